AC_PREREQ([2.69])
AC_INIT([sheaf], [1.1.0])

dnl After each test autoconf removes any dump named core, and in the source tree that is a folder.
rm () {
    for word; do
        shift
        test "$word" = core || set -- "$[@]" "$word"
    done
    command rm "$[@]"
}

AC_CONFIG_SRCDIR([include/sheaf/plugin.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects nostdinc no-define tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_LN_S
LT_INIT([disable-static dlopen])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

dnl The newest that is used of the C library, which glibc 2.17 has, and of Linux 3.17 or RHEL 7.
AC_CHECK_FUNCS([execvpe mkostemp qsort_r], [],
               [AC_MSG_ERROR([glibc 2.17 or later is required])])
AC_CHECK_DECLS([SYS_getrandom, SYS_memfd_create], [],
               [AC_MSG_ERROR([the headers of Linux 3.17 or later are required])],
               [#include <sys/syscall.h>])
AC_MSG_CHECKING([whether $CC has C11 and checked arithmetic])
AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <stdatomic.h>],
                                [int n; return __builtin_mul_overflow(2, 3, &n);])],
               [AC_MSG_RESULT([yes])], [AC_MSG_ERROR([GCC 5 or later, or Clang, is required])])

dnl Required libraries.
AC_CHECK_HEADER([ltdl.h], [], [AC_MSG_ERROR([libltdl is required (Debian: libltdl-dev)])])
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
PKG_CHECK_MODULES([XML], [libxml-2.0])

dnl SHEAF_OPTIONAL(VARIABLE, OPTION, WHAT-NEEDS-IT, TEST): TEST sets found=yes.
optional_summary=
AC_DEFUN([SHEAF_OPTIONAL], [
    AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [do not build $3])],
                [wanted=$withval], [wanted=check])
    found=no
    AS_IF([test "$wanted" != no], [$4])
    AS_IF([test "$wanted$found" = yesno], [AC_MSG_ERROR([--with-$2: the library was not found])])
    AM_CONDITIONAL([HAVE_$1], [test $found = yes])
    AS_IF([test $found = yes], [verdict="yes"], [verdict="no, so skipping $3"])
    optional_summary="$optional_summary
  $2: $verdict"
])
AC_DEFUN([SHEAF_OPTIONAL_MODULE], [
    SHEAF_OPTIONAL([$1], [$2], [$4], [PKG_CHECK_MODULES([$1], [$3], [found=yes], [:])])
])

SHEAF_OPTIONAL_MODULE([YAJL], [yajl], [yajl], [format wfformat and locality webhdfs])
SHEAF_OPTIONAL_MODULE([YAML], [yaml], [yaml-0.1], [format pegasus])
SHEAF_OPTIONAL([CSV], [csv], [format table], [
    AC_CHECK_HEADER([csv.h], [AC_CHECK_LIB([csv], [csv_init], [found=yes; CSV_LIBS=-lcsv])])
])
AC_SUBST([CSV_LIBS])
SHEAF_OPTIONAL_MODULE([ZSTD], [zstd], [libzstd], [codec zstd])
AS_IF([test $found = yes], [default_codec=zstd], [default_codec=zlib])
AC_DEFINE_UNQUOTED([DEFAULT_CODEC], ["$default_codec"])
SHEAF_OPTIONAL_MODULE([LZ4], [lz4], [liblz4], [codec lz4])
SHEAF_OPTIONAL_MODULE([DEFLATE], [libdeflate], [libdeflate], [codec libdeflate])
SHEAF_OPTIONAL_MODULE([CURL], [curl], [libcurl >= 7.28], [locality webhdfs])
SHEAF_OPTIONAL([PROTOBUF], [protobuf-c], [format angel], [
    AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
    PKG_CHECK_MODULES([PROTOBUF], [libprotobuf-c], [test -z "$PROTOC_C" || found=yes], [:])
])
SHEAF_OPTIONAL_MODULE([CHECK], [check], [check], [the unit tests])

AC_ARG_ENABLE([relocatable], [AS_HELP_STRING([--enable-relocatable],
              [let the installed prefix be moved as a whole])])
AS_IF([test "$enable_relocatable" = yes &&
       test "$exec_prefix $bindir $libdir $libexecdir $sysconfdir" != \
            'NONE ${exec_prefix}/bin ${exec_prefix}/lib ${exec_prefix}/libexec ${prefix}/etc'],
      [AC_MSG_ERROR([with --enable-relocatable, choose no directory but --prefix])])
AM_CONDITIONAL([RELOCATABLE], [test "$enable_relocatable" = yes])

AC_SUBST([plugindir], ['${libdir}/sheaf'])
AC_CONFIG_FILES([Makefile sheaf.pc])
AC_OUTPUT

AC_MSG_NOTICE([sheaf $PACKAGE_VERSION, to be installed under $prefix
Optional libraries:$optional_summary
The default codec is $default_codec.])
