# NODE_PATH lets a Node.js from elsewhere find the modules of Debian's eslint.
lint-all: lint-page
lint-page:
	tsc -p exporter/report
	NODE_PATH=/usr/share/nodejs eslint --format unix exporter/report/assets

.PHONY: lint-page
