# The edition in reports/: the public data, with both samples of Steam and with no table of single players.
source: public
player_tables: false
all_choices: true
