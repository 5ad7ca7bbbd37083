from stock import Stock


def test_add_and_take():
    stock = Stock({"nails": 5})
    stock.add("nails", 3)
    stock.take("nails", 2)
    assert stock.counts == {"nails": 6}


def test_add_a_new_item():
    stock = Stock()
    stock.add("bolts", 4)
    assert stock.counts == {"bolts": 4}
