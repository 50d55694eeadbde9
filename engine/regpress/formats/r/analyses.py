from regpress.models.r_call import Unrepeatable


def analysis_chunk(name, part, translation):
    raise Unrepeatable("regpress knows no R counterpart of it")
