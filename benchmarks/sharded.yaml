studies: {a: {extends: burn_in}}
