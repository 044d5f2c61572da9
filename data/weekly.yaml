# playtime report disengagement --params data/weekly.yaml
period: week
