"""Take credentials out of text before it is stored or sent to a model."""

import re

REDACTED = "[REDACTED]"

_NAME = r"(?:pass(?:word|wd|phrase|code)|pwd|secret|token|(?:api|access|private|account|secret)[ _-]?key|credentials?)"
_SHORT_NAME = r"(?:_(?:key|pass|pw|auth)|\b(?:pw|pin))\b"
_VALUE = r"""(?:"[^"\n]+"|'[^'\n]+'|[^\s"',;&]+)"""
# What a pattern keeps is in its first group.
_SECRETS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]+-----|\Z)",
        r"(://[^\s/:@]{0,200}:)[^\s/]{1,200}(?=@)",
        r"(?i)(\b(?:cookie|authorization)\"?:[ \t]*)[^\n]+",
        r"(?i)(\bbearer )(?=\S{0,40}[\d_])\S{8,}",
        rf"""(?i)((?:{_NAME}\w{{0,30}}|{_SHORT_NAME})["'*`]{{0,2}}[ \t]*[:=]+>?(?:\*\*)?\s{{0,20}}){_VALUE}""",
        rf"(?i)(--{_NAME} |\s-u \S{{1,100}}?:){_VALUE}",
        rf"""(?i)({_NAME}(?: (?:for|of) [^\n.]{{1,40}}?)? (?:is|was|to):? )(?=["']|\S{{0,40}}[\d_!@#$%*]){_VALUE}""",
        r"(?i)(\bpassword )(?=\S{0,40}\d)\S{6,}",
        r"(?i)(pass(?:word|phrase) is )(?!wrong|incorrect|invalid|expired|correct)[a-z]+(?=[.,]?(?:\s*$|\n))",
        r"()\b(?:(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi)[-_]|A[KS]IA|AIza|eyJ)[\w./+-]{12,}",
        # Forty characters of Base64, slashes and all, as in a cloud's secret key.
        r"()(?<![\w/+.-])(?=\S{0,39}\d)(?=\S{0,39}[A-Z]{2})(?=\S{0,39}[a-z])[A-Za-z\d/+]{40}(?![\w/+-])",
        # A long run that mixes letters with digits is no word, whoever issued it.
        r"()(?<![\w+=-])(?=[\w+=-]{0,100}?(?:\d[A-Za-z]{1,20}\d|[a-z]\d{1,3}[A-Z]))[\w+=-]{20,}",
    )
]


def redact(text: str) -> str:
    for secret in _SECRETS:
        text = secret.sub(rf"\1{REDACTED}", text)
    return text
