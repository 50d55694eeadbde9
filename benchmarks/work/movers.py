import pandas as pd
import pyfixest
from pyfixest.demeaners import LsmrDemeaner

# pyfixest's default method does not converge on these data.
jobs = pd.read_csv("movers.csv")
print(pyfixest.feols("y ~ x | worker + firm", jobs, vcov={"CRV1": "firm"}, demeaner=LsmrDemeaner()).tidy())
