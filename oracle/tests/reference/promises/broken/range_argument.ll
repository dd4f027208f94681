; rejected: range
; promise: range(i8 -2, 4)
; run: @f(4)
define i8 @f(i8 range(i8 -2, 4) %x) {
  ret i8 %x
}
