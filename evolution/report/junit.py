"""A result as JUnit XML. Whatever did not pass is a failure, since a check that is still open must not look green."""

from io import BytesIO

from junitparser import Failure, JUnitXml, TestCase, TestSuite

from evolution.report.outline import Reported, outline
from evolution.report.text import inert, tone


def document(result: Reported) -> str:
    gist = outline(result)
    suite, cases = TestSuite(inert(gist.subject)), []
    for name in ("verdict", "why", "origin"):
        suite.add_property(name, inert(getattr(gist, name)))
    for name, status, detail in gist.cases:
        case = TestCase(inert(name), classname=inert(gist.subject))
        case.system_out = inert(detail)
        if tone(status) != "good":
            case.result = [Failure(inert(f"{status}: {detail}"), status)]
        cases.append(case)
    suite.add_testcases(cases)
    xml, file = JUnitXml(), BytesIO()
    xml.add_testsuite(suite)
    xml.update_statistics()
    xml.write(file)
    return file.getvalue().decode() + "\n"
