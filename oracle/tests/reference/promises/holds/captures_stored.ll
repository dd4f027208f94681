; run: @f(@g, 0)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@kept = global ptr null

define void @f(ptr captures(none) %p, i1 %keep) {
  store ptr %p, ptr @kept
  %last = select i1 %keep, ptr %p, ptr null
  store ptr %last, ptr @kept
  ret void
}
