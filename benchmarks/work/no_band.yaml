data:
  series: {file: series.csv}
figures:
  path: {kind: line, x: t, y: y}
document: {formats: html}
