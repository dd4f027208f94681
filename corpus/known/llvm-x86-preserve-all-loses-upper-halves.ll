; lockstep 1
; language: llvm
; A preserve_all function clears the upper halves of the vector registers after it has restored them.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: preserve_all clears the upper halves
; run: @f(<1, 1, 1, 1, 1, 1, 1, 1>, @out), @out = [4 x 0x100000001], @wide19 = any, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@out = dso_local global [6 x i64] zeroinitializer, align 16
@wide19 = dso_local global i64 0, align 16

define dso_local void @f(<8 x i32> %0, ptr %1) {
  %3 = alloca [64 x i8], align 64
  call preserve_allcc void @outlined4(ptr %3)
  store <8 x i32> %0, ptr %1, align 16
  ret void
}

define dso_local preserve_allcc void @outlined4(ptr %0) #0 {
  %2 = load <8 x i64>, ptr %0, align 64
  %3 = icmp eq <8 x i64> %2, zeroinitializer
  %4 = call i64 @llvm.vp.reduce.smax.v8i64(i64 0, <8 x i64> %2, <8 x i1> %3, i32 1)
  store i64 %4, ptr @wide19, align 16
  ret void
}

declare i64 @llvm.vp.reduce.smax.v8i64(i64, <8 x i64>, <8 x i1>, i32) #1

attributes #0 = { noinline }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
