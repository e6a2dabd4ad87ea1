NAME ?= world

run:
	@echo "Hello, $(NAME)"

test:
	test "$$($(MAKE) -s run NAME=Ada)" = "Hello, Ada"
