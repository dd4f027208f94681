; run: @f(0) == 9
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define void @fill(ptr initializes((0, 4)) %p, i64 %i) {
  %q = getelementptr i32, ptr %p, i64 %i
  store i32 9, ptr %q
  ret void
}

define i32 @f(i64 %i) {
  call void @fill(ptr @g, i64 %i)
  %r = load i32, ptr @g
  ret i32 %r
}
