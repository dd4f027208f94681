; run: @f(@table) == @g
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@table = global [3 x ptr] [ptr @g, ptr null, ptr getelementptr (i8, ptr @g, i64 12)]

define ptr @f(ptr %p) {
  %r = load ptr, ptr %p, !align !0
  ret ptr %r
}

!0 = !{i64 16}
