; rejected: captures
; run: @f(null, null)
define i64 @f(ptr captures(none) %p, ptr %q) {
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
