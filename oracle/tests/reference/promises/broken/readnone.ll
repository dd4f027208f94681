; rejected: readnone
; promise: readnone
; run: @f(@g, 1)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i32 @f(ptr readnone %p, i1 %c) {
  %q = select i1 %c, ptr %p, ptr @g
  %r = load i32, ptr %q
  ret i32 %r
}
