trace_LTLIBRARIES = plugins/trace/chrome.la plugins/trace/hpctrace.la plugins/trace/html.la \
	plugins/trace/native.la plugins/trace/packets.la plugins/trace/tracedb.la plugins/trace/tsv.la

trace_reading = plugins/trace/bytes.h plugins/trace/reading.h
trace_spans = plugins/trace/spans.c plugins/trace/spans.h

plugins_trace_chrome_la_SOURCES = plugins/trace/chrome.c $(trace_spans)

plugins_trace_native_la_SOURCES = plugins/trace/native/native.c plugins/trace/native/planes.c \
	plugins/trace/native/planes.h $(trace_reading)
plugins_trace_native_la_LIBADD = $(ZLIB_LIBS)

plugins_trace_html_la_SOURCES = plugins/trace/html/catalog.c plugins/trace/html/html.c \
	plugins/trace/html/lanes.c plugins/trace/html/model.c plugins/trace/html/model.h \
	plugins/trace/html/page.h plugins/trace/html/requests.c plugins/trace/html/summary.c \
	plugins/trace/html/tables.c plugins/trace/html/template.c plugins/trace/html/template.h \
	plugins/trace/html/usage.c $(trace_spans)
nodist_plugins_trace_html_la_SOURCES = plugins/trace/html/embedded.c
plugins_trace_html_la_LIBADD = $(ZLIB_LIBS) -lm

# The page's own files, as the C arrays page_html, page_css and page_js.
html_page = plugins/trace/html/page.html plugins/trace/html/page.css plugins/trace/html/data.js \
	plugins/trace/html/catalog.js plugins/trace/html/draw.js plugins/trace/html/details.js \
	plugins/trace/html/find.js plugins/trace/html/controls.js
EXTRA_DIST += $(html_page)
CLEANFILES += plugins/trace/html/embedded.c
plugins/trace/html/embedded.c: $(html_page)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ( cd $(srcdir)/plugins/trace/html && \
		embed() { echo "const unsigned char $$1[] = {"; shift; \
			od -An -v -tu1 "$$@" | sed 's/[0-9][0-9]*/&,/g'; echo "0};"; } && \
		embed page_html page.html && embed page_css page.css && \
		embed page_js data.js catalog.js draw.js details.js find.js controls.js ) \
		>$@.new && mv $@.new $@
