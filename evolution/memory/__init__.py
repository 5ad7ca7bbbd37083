"""Lessons that outlive a run: what the situation was, what was tried, and how it came out.

With the setting `memory`, a run does three things.

1. It freezes the home's lessons. A new spec takes `memory=sitting.snapshot()`, which is None when the setting is off,
   and the manifest repeats it.
2. It recalls from that snapshot alone. What was recalled is journalled, so a replay needs no store.

       recall = Recall(engine, spec.memory, spec.settings.home)         # recall.py
       lessons = recall.about(situation, "code", problem=key)           # at most three; none if memory is off
       text = as_text(lessons)                                          # lessons.py; "" for none

   `problem` is a key for what is being solved, such as `problem_key(text)`. No lesson that came from it is recalled.
3. Once it has ended, and never in a replay, a gate or a benchmark, it learns. A second call for one run does nothing.

       lesson = Lesson.of("code", situation, technique, "worked", problem=key)
       learn(home, spec.id, [lesson], [(used.id, True) for used in lessons])     # upkeep.py
"""
