# Grafana's libraries take 600 MB, so what needs them is not part of `make test`.

DRAWING := tests/dashboards/drawing
ESBUILD := $(DRAWING)/node_modules/.bin/esbuild --bundle --log-level=error
# Their ES modules import CommonJS ones in a way that only webpack accepts.
AS_COMMONJS := $(foreach name,data flamegraph prometheus ui,\
	--alias:@grafana/$(name)=./$(DRAWING)/node_modules/@grafana/$(name)/dist/cjs/index.cjs)

$(BUILD)/drawing/page.js: $(wildcard $(DRAWING)/*.ts $(DRAWING)/*.tsx) \
		$(DRAWING)/node_modules/.package-lock.json dashboards/src/node_modules/.package-lock.json
	dashboards/src/node_modules/.bin/tsc -p $(DRAWING)
	$(ESBUILD) $(DRAWING)/browser.ts --platform=node --format=esm --packages=external \
		--outfile=$(DRAWING)/node_modules/browser.mjs
	$(ESBUILD) $(DRAWING)/page.tsx $(AS_COMMONJS) --define:global=window \
		--define:process.env.NODE_ENV='"production"' --loader:.ttf=empty --outfile=$@

test-dashboards: ## Draw the dashboards with ECharts and Grafana's libraries, and check the result
	@scripts/install-packages build test dashboards
	@$(MAKE) -s -j$(JOBS) $(BUILD)/tests/sim/pmu_exporter $(BUILD)/drawing/page.js
	BUILD=$(BUILD) $(PYTHON) -m pytest -q tests/dashboards/check_drawing.py

.PHONY: test-dashboards
