; run: @past_the_end(<1, 1, 0, 0>) == <3, 4, 9, 9>
; run: @pack(<0, 1, 0, 1>) == <6, 8, 0, 0>, @table = [6, 8, 3, 4]
; run: @expand(<0, 1, 0, 1>) == <0, 1, 0, 2>
; run: @count(<1, 1, 3, 1>), @table = [1, 32, 3, 14]
; run: @scalable(5) == 10
; run: @predicated(<8, 6, 4, 2>, <2, 3, 0, 0>, 2) == 106
; run: @weave(<1, 2>, <3, 4>) == <2, 4, 1, 3>
; run: @many_lanes(3) == 384
; run: @partial(<1, 2, 3, 4>) == <20>
; run: @constant_addresses() == <30, 10>

@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]

define <4 x i32> @past_the_end(<4 x i1> %mask) {
  %p = getelementptr i32, ptr @table, i64 2
  %r = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 4, <4 x i1> %mask, <4 x i32> splat (i32 9))
  ret <4 x i32> %r
}

define <4 x i32> @pack(<4 x i1> %mask) {
  call void @llvm.masked.compressstore.v4i32(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr @table, <4 x i1> %mask)
  %r = call <4 x i32> @llvm.experimental.vector.compress.v4i32(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, <4 x i1> %mask, <4 x i32> zeroinitializer)
  ret <4 x i32> %r
}

define <4 x i32> @expand(<4 x i1> %mask) {
  %r = call <4 x i32> @llvm.masked.expandload.v4i32(ptr @table, <4 x i1> %mask, <4 x i32> zeroinitializer)
  ret <4 x i32> %r
}

define void @count(<4 x i64> %i) {
  %buckets = getelementptr i32, ptr @table, <4 x i64> %i
  call void @llvm.experimental.vector.histogram.add.v4p0.i32(<4 x ptr> %buckets, i32 10, <4 x i1> splat (i1 true))
  ret void
}

define i32 @scalable(i32 %n) {
  %steps = call <vscale x 4 x i32> @llvm.stepvector.nxv4i32()
  %active = call <vscale x 4 x i1> @llvm.get.active.lane.mask.nxv4i1.i32(i32 0, i32 %n)
  %kept = select <vscale x 4 x i1> %active, <vscale x 4 x i32> %steps, <vscale x 4 x i32> zeroinitializer
  %r = call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %kept)
  ret i32 %r
}

define i32 @predicated(<4 x i32> %x, <4 x i32> %y, i32 %length) {
  %q = call <4 x i32> @llvm.vp.udiv.v4i32(<4 x i32> %x, <4 x i32> %y, <4 x i1> splat (i1 true), i32 %length)
  %r = call i32 @llvm.vp.reduce.add.v4i32(i32 100, <4 x i32> %q, <4 x i1> splat (i1 true), i32 %length)
  ret i32 %r
}

define <4 x i8> @weave(<2 x i8> %x, <2 x i8> %y) {
  %woven = call <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8> %x, <2 x i8> %y)
  %r = call <4 x i8> @llvm.vector.splice.v4i8(<4 x i8> %woven, <4 x i8> %woven, i32 2)
  ret <4 x i8> %r
}

define i32 @many_lanes(i32 %x) {
  %one = insertelement <128 x i32> poison, i32 %x, i32 0
  %all = shufflevector <128 x i32> %one, <128 x i32> poison, <128 x i32> zeroinitializer
  %r = call i32 @llvm.vector.reduce.add.v128i32(<128 x i32> %all)
  ret i32 %r
}

define <1 x i32> @partial(<4 x i32> %x) {
  %r = call <1 x i32> @llvm.vector.partial.reduce.add.v1i32.v4i32(<1 x i32> <i32 10>, <4 x i32> %x)
  ret <1 x i32> %r
}

@tens = constant [3 x i8] [i8 10, i8 20, i8 30]

define <2 x i8> @constant_addresses() {
  %r = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> align 1 getelementptr (i8, ptr @tens, <2 x i64> <i64 2, i64 0>), <2 x i1> splat (i1 true), <2 x i8> poison)
  ret <2 x i8> %r
}
