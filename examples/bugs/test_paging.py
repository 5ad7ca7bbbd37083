from paging import page_count, pages


def test_full_pages():
    assert pages([1, 2, 3, 4], 2) == [[1, 2], [3, 4]]


def test_no_items():
    assert page_count(0, 5) == 0


def test_last_page_is_kept():
    assert pages([1, 2, 3], 2) == [[1, 2], [3]]
