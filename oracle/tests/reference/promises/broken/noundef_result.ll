; rejected: noundef
; promise: noundef
; run: @f(127)
define noundef i8 @next(i8 %x) {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

define i8 @f(i8 %x) {
  call i8 @next(i8 %x)
  ret i8 7
}
