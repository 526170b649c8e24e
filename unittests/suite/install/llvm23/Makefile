main: main.c
	$(CC) -Wall -Wextra -Werror $< -o $@ $(shell pkg-config --cflags --libs liboffload-23)
