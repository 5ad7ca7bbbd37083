"""Rules for passwords."""


def has_digit(text):
    for character in text:
        if character.isdigit():
            return True
        return False
    return False


def acceptable(password):
    return len(password) >= 8 and has_digit(password)
