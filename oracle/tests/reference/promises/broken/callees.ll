; rejected: !callees
; promise: , !callees !0
; run: @f(0)
define i8 @id(i8 %x) {
  ret i8 %x
}

define i8 @other(i8 %x) {
  ret i8 %x
}

define i8 @f(i1 %c) {
  %callee = select i1 %c, ptr @id, ptr @other
  %r = call i8 %callee(i8 7), !callees !0
  ret i8 %r
}

!0 = !{ptr @id}
