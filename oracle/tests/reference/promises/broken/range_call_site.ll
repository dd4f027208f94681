; rejected: range
; promise: range(i8 0, 8)
; run: @f(-1)
define i8 @f(i8 %x) {
  %r = call range(i8 0, 8) i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
