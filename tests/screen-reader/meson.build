executable('screen-reader', 'main.c', dependencies: [base, gio])
