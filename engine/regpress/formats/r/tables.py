from regpress.models.r_call import Unrepeatable


def table_chunk(part, translation):
    raise Unrepeatable("regpress knows no R counterpart of it")
