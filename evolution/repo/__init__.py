"""The texts of another repository: finding them, and writing them back. Its code is parsed, never imported.

    from evolution.repo.finding import find
    from evolution.repo.rewriting import rewrite
    from evolution.repo.text import named

    tool = named(find(repo), "tool", "search_tickets")
    edit = rewrite(repo, tool, {"description": "Find tickets by the words in them."})
    edit.apply(repo)

`text` (`Text`, `named`, `with_parameters`) and `edit` (`Edit`) are light. LibCST is loaded only to write Python.
"""
