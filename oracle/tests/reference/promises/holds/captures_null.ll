; run: @f(null, null) == 0
define i64 @f(ptr captures(none) %p, ptr %q) {
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}
