title: Party choice and views on poverty
subtitle: A multinomial and an ordered model

data:
  voters:
    file: ../data/election_study.csv
  respondents:
    file: ../data/values_survey.csv
    factors: {poverty: [Too Little, About Right, Too Much]}

labels:
  vote: Vote
  Europe: Euroscepticism
  political.knowledge: Knowledge
  poverty: Help for the poor
  age: Age
  gendermale: Male
  religionyes: Member of a religion
  degreeyes: University degree
  "(Intercept)": Constant

models:
  vote:
    data: voters
    formula: vote ~ Europe * political.knowledge + age + gender
    family: multinomial
  logit:
    data: respondents
    formula: poverty ~ religion + degree + age + gender
    family: ordered_logit
  probit:
    extends: logit
    family: ordered_probit

analyses:
  by_europe:
    kind: predictions
    model: vote
    over: Europe
    at: {political.knowledge: [0, 3]}
  sceptics:
    kind: slopes
    model: vote
    of: Europe
  by_age:
    kind: predictions
    model: logit
    over: age
    at: {religion: ["no", "yes"]}
  religious:
    kind: slopes
    model: logit
    of: religion

tables:
  vote:
    caption: Party choice in Britain
    models: {Vote: vote}
    digits: 3
  poverty:
    caption: Whether the government does too little, about enough or too much for the poor
    models: {Logit: logit, Probit: probit}
    digits: 3

figures:
  parties:
    kind: curve
    data: by_europe
    stacked: true
    y_label: Probability
    height: 2.8
    caption: The probability of each vote, for a woman of average age with the least and the most knowledge
  views:
    kind: curve
    data: by_age
    stacked: true
    y_label: Probability
    height: 2.8
    labels: {religion.no: No religion, religion.yes: Member of a religion}
    caption: The probability of each answer, for a woman without a degree

document:
  body: ../reports/election_study.md
  layout: article
