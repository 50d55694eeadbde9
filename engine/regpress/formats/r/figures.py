from regpress.models.r_call import Unrepeatable


def figure_chunk(name, part, translation):
    raise Unrepeatable("regpress knows no R counterpart of it")
