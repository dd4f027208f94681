; run: @f(@g+4) == <0, 0>
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define <2 x i32> @f(ptr %p) {
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, i32 4, <2 x i1> zeroinitializer, <2 x i32> zeroinitializer)
  ret <2 x i32> %r
}
