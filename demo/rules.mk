DEMO ?= demo/zen4.txt

demo: ## Build, and serve published readings as a replay; DEMO names another file of demo/
	@$(MAKE) -s run ARGS='--replay $(DEMO) $(ARGS)'

.PHONY: demo
