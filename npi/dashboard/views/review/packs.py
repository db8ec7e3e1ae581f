def show(visit):
    pass


def show_comparison(visit):
    pass
