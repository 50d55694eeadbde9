import pandas as pd
import pyfixest

print(pyfixest.feols("y ~ x | worker + firm", pd.read_csv("movers.csv"), vcov={"CRV1": "firm"}).tidy())
