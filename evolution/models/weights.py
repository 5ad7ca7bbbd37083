"""Find the GGUF file behind a `local:` name, fetching and converting it once."""

import hashlib
import json
import mmap
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from evolution.errors import Failure, InputError
from evolution.files import replacing, write_text
from evolution.records import digest

_CHECKPOINT = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def locate(source: str) -> Path:
    """`source` is a GGUF file, a GGUF on the hub (`OWNER/REPO/FILE.gguf`) or a SmolLM2 checkpoint there."""
    path = Path(source).expanduser()
    if path.is_file():
        return path.resolve()
    parts = source.split("/")
    is_gguf = source.endswith(".gguf")
    if source[:1] in "./~" or not (len(parts) > 2 if is_gguf else len(parts) == 2):
        raise InputError(f"local:{source} is neither a file nor a hub name (OWNER/REPO or OWNER/REPO/FILE.gguf).")
    if is_gguf:
        name = "/".join(parts[2:])
        return _download("/".join(parts[:2]), [name]) / name
    target = _cache() / f"{'--'.join(parts)}-q4_0.gguf"
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            from evolution.models.convert import convert

            checkpoint = _download(source, _CHECKPOINT)
            with replacing(target) as scratch:
                convert(checkpoint, scratch)
    return target


def fingerprint(path: Path) -> str:
    """The file's SHA-256, kept until the file changes."""
    stat = path.stat()
    memo = _cache() / f"{digest(str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)}.json"
    if not memo.exists():
        with path.open("rb") as weights:
            if weights.read(4) != b"GGUF":
                raise InputError(f"{path} is not a GGUF file.")
            weights.seek(0)
            write_text(memo, json.dumps(hashlib.file_digest(weights, "sha256").hexdigest()))
    return f"sha256:{json.loads(memo.read_bytes())}"


def chat_template(path: Path) -> str:
    """Read straight from the header: the `gguf` package would first spend seconds on the vocabulary."""
    key = b"tokenizer.chat_template\x08\0\0\0"  # The key and its type, a string. Its length comes next.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as weights:
        if (found := weights.find(key, 0, 64 << 20)) < 0:
            return ""
        weights.seek(found + len(key))
        return weights.read(int.from_bytes(weights.read(8), "little")).decode(errors="replace")


def _cache() -> Path:
    return user_cache_path("prompt-evolution", ensure_exists=True)


def _download(repository: str, files: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(repository, allow_patterns=files))
    except Exception as error:  # The hub's client raises its own errors and its HTTP library's.
        raise Failure(f"Cannot fetch {repository} from the Hugging Face hub: {str(error).splitlines()[0]}") from error
    if missing := [name for name in files if not (folder / name).exists()]:
        raise InputError(f"{repository} has no {missing[0]}. Name a GGUF file, as local:OWNER/REPO/FILE.gguf.")
    return folder
