# The JSON is committed, so that only those who change the dashboards need Node.js.

DASHBOARD_TOOLS := dashboards/src/node_modules
BIOME := $(DASHBOARD_TOOLS)/.bin/biome
DASHBOARD_SCRIPTS = --config-path=dashboards/src/style.json $(call tracked,'dashboards/*.ts' 'tests/dashboards/*.ts' 'tests/dashboards/*.tsx')

# Debian's npm would replace a Node.js that came from elsewhere.
%/node_modules/.package-lock.json: %/package-lock.json
	@command -v npm >/dev/null || scripts/install-packages node
	cd $* && npm ci --ignore-scripts --legacy-peer-deps --no-audit --no-fund --loglevel=error

compile-dashboards: $(DASHBOARD_TOOLS)/.package-lock.json
	$(DASHBOARD_TOOLS)/.bin/tsc -p dashboards/src

dashboards: compile-dashboards ## Format the dashboards' sources, and generate their JSON
	$(BIOME) check --write $(DASHBOARD_SCRIPTS)
	node dashboards/src/compiled/generate.js dashboards

lint-all: lint-dashboards
lint-dashboards: compile-dashboards
	$(BIOME) ci --error-on-warnings $(DASHBOARD_SCRIPTS)
	rm -rf $(BUILD)/dashboards && mkdir -p $(BUILD)/dashboards
	node dashboards/src/compiled/generate.js $(BUILD)/dashboards
	@diff -q -x src -x rules.mk -x .gitignore dashboards $(BUILD)/dashboards || \
		{ echo 'The dashboards are out of date. Run: make dashboards'; exit 1; }

.PHONY: dashboards compile-dashboards lint-dashboards
