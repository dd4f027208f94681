; rejected: memory(...)
; promise: memory(argmem: readwrite)
; run: @f(@g, 0)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define void @f(ptr %p, i1 %c) memory(argmem: readwrite) {
  %q = select i1 %c, ptr %p, ptr @g
  store i32 9, ptr %q
  ret void
}
