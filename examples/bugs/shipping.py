"""What an order costs."""

FREE_FROM = 50
FEE = 5


def shipping_fee(subtotal):
    if subtotal > FREE_FROM:
        return 0
    return FEE


def total(prices):
    subtotal = sum(prices)
    return subtotal + shipping_fee(subtotal)
