data:
  series: {file: series.csv}
figures:
  path: {kind: line, x: t, y: y, band: [low, high]}
document: {formats: html}
