# Without optimisation, every function keeps the frame that perf follows.
$(BUILD)/tests/report/job: tests/report/job.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(WERROR) -O0 -o $@ $<

test-programs: $(BUILD)/tests/report/job

# NODE_PATH lets a Node.js from elsewhere find the modules of Debian's eslint.
lint-all: lint-page
lint-page:
	tsc -p exporter/report
	NODE_PATH=/usr/share/nodejs eslint --format unix exporter/report/assets
	MYPYPATH=tests $(PYTHON) -m mypy --strict --follow-imports=silent --ignore-missing-imports \
		--allow-untyped-calls --explicit-package-bases --cache-dir=$(BUILD)/mypy tests/report/pictures.py

report-pictures: test-programs ## As root, take the pictures of the page and the reports in docs/images
	@scripts/install-packages pictures
	PYTHONPATH=tests $(PYTHON) tests/report/pictures.py docs/images

.PHONY: lint-page report-pictures
