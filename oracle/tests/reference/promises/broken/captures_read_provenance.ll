; rejected: captures
; promise: captures(address, read_provenance)
; run: @f(1)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@kept = global ptr null

define void @keep(ptr captures(address, read_provenance) %p) {
  store ptr %p, ptr @kept
  ret void
}

define i32 @f(i1 %c) {
  call void @keep(ptr @g)
  %p = load ptr, ptr @kept
  %r = load i32, ptr %p
  %to = select i1 %c, ptr %p, ptr @g
  store i32 9, ptr %to
  ret i32 %r
}
