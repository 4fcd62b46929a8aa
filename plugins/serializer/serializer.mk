serializer_LTLIBRARIES = plugins/serializer/binary.la plugins/serializer/writable.la \
	plugins/serializer/xml.la

plugins_serializer_xml_la_SOURCES = plugins/serializer/xml/events.c \
	plugins/serializer/xml/read.c plugins/serializer/xml/write.c plugins/serializer/xml/xml.c \
	plugins/serializer/xml/xml.h
plugins_serializer_xml_la_LIBADD = $(XML_LIBS)
