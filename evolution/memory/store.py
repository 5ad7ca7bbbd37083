"""The home's lessons. Each change is a new revision, so every earlier state can be read again."""

from collections import defaultdict
from collections.abc import Iterable

from evolution.database import Database
from evolution.errors import InputError
from evolution.memory.lessons import Lesson, Snapshot
from evolution.prompts import PromptSet
from evolution.records import Record, digest


class Entry(Record):
    """A lesson, with what has become of it."""

    lesson: Lesson
    score: int
    uses: int
    related: tuple[str, ...]


class Memory(Database):
    FILE = "memory.sqlite"
    FORMAT = 1
    SCHEMA = """
        CREATE TABLE revisions (revision INTEGER PRIMARY KEY, run TEXT UNIQUE NOT NULL);
        CREATE TABLE lessons (id TEXT, revision INTEGER, lesson TEXT NOT NULL, PRIMARY KEY (id, revision));
        CREATE TABLE merits (id TEXT PRIMARY KEY, score INTEGER DEFAULT 0, uses INTEGER DEFAULT 0, touched INTEGER);
        CREATE TABLE links (id TEXT, other TEXT, PRIMARY KEY (id, other)) WITHOUT ROWID;
        CREATE INDEX links_by_other ON links (other)
    """

    def freeze(self, reranker: PromptSet | None = None) -> Snapshot:
        revision = self._revision()
        lessons = self._recallable(revision)
        return Snapshot(revision=revision, hash=digest(lessons), lessons=len(lessons), reranker=reranker)

    def thaw(self, snapshot: Snapshot) -> list[Lesson]:
        lessons = self._recallable(snapshot.revision)
        if digest(lessons) != snapshot.hash:
            raise InputError(
                f"Lessons of the run's snapshot {snapshot.hash[:12]} have been forgotten. Start a new run; "
                "it will reuse the replies that were paid for."
            )
        return lessons

    def entries(self) -> list[Entry]:
        """Every lesson as it is now, archived ones included: the highest score first, then the latest."""
        with self.transaction():
            lessons = {lesson.id: lesson for lesson in self.current()}
            merits = self.sql("SELECT id, score, uses FROM merits ORDER BY score DESC, touched DESC, id")
            related = defaultdict(list)
            for id, other in self.sql("SELECT id, other FROM links UNION SELECT other, id FROM links"):
                related[id].append(other)
        return [
            Entry(lesson=lessons[id], score=score, uses=uses, related=tuple(related[id])) for id, score, uses in merits
        ]

    def forget(self, ids: Iterable[str]) -> None:
        """Remove lessons from every revision: all of them, or none if one is unknown."""
        with self.transaction():
            for id in dict.fromkeys(ids):
                if not self.sql("DELETE FROM merits WHERE id = ? RETURNING id", id):
                    raise InputError(f"There is no lesson {id!r}. `evolve memory list` shows their ids.")
                self.sql("DELETE FROM lessons WHERE id = ?", id)
                self.sql("DELETE FROM links WHERE id = ? OR other = ?", id, id)

    def begin(self, run: str) -> bool:
        """Within a transaction, open the revision in which a run learns. False if it has had one."""
        return bool(self.sql("INSERT OR IGNORE INTO revisions (run) VALUES (?) RETURNING revision", run))

    def current(self) -> list[Lesson]:
        return self._at(self._revision())

    def put(self, lesson: Lesson) -> None:
        self.sql(
            "INSERT OR REPLACE INTO lessons VALUES (?, ?, ?)", lesson.id, self._revision(), lesson.model_dump_json()
        )

    def touch(self, id: str) -> None:
        self.sql(
            "INSERT INTO merits (id, touched) VALUES (?, ?) ON CONFLICT DO UPDATE SET touched = excluded.touched",
            *(id, self._revision()),
        )

    def credit(self, id: str, points: int) -> None:
        self.sql(
            "UPDATE merits SET score = score + ?, uses = uses + 1, touched = ? WHERE id = ?",
            *(points, self._revision(), id),
        )

    def link(self, id: str, other: str) -> None:
        self.sql("INSERT OR IGNORE INTO links VALUES (?, ?)", id, other)

    def scores(self) -> dict[str, int]:
        """The lesson last taught or used comes first."""
        return dict(self.sql("SELECT id, score FROM merits ORDER BY touched DESC, id"))

    def _revision(self) -> int:
        return int(self.sql("SELECT coalesce(max(revision), 0) FROM revisions")[0][0])

    def _at(self, revision: int) -> list[Lesson]:
        rows = self.sql(
            "SELECT lesson, max(revision) FROM lessons WHERE revision <= ? GROUP BY id ORDER BY id", revision
        )
        return [Lesson.model_validate_json(lesson) for lesson, _ in rows]

    def _recallable(self, revision: int) -> list[Lesson]:
        return [lesson for lesson in self._at(revision) if lesson.tier != "archived"]
