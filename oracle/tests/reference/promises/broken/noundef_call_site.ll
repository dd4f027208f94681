; rejected: noundef
; promise: noundef
; run: @f(0)
define i8 @id(i8 %x) {
  ret i8 %x
}

define i8 @f(i1 %c) {
  %x = select i1 %c, i8 1, i8 undef
  call i8 @id(i8 noundef %x)
  ret i8 7
}
