; lockstep 1
; language: llvm
; A truncation is spilled as if it were a copy, and so loses its `sll`.
; known: llvm-22:O2,target=mips64
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; link: https://github.com/llvm/llvm-project/issues/213419
; run: @f(<0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff>, <0, 0, 0, 0, 0, 0, 0, 0>, @out, 0, @out, @out, 0, <0, 0, 0, 0, 0, 0, 0, 0>, @out) == <-1, -1, -1, -1, -1, -1, -1, -1>, @out = any, nothing else

target datalayout = "E-m:e-i8:8:32-i16:16:32-i64:64-n32:64-S128-i128:128"
target triple = "mips64-unknown-linux-gnuabi64"

@out = dso_local global [130 x i64] zeroinitializer, align 16

define dso_local <8 x i64> @f(<8 x i64> %0, <8 x i64> %1, ptr %2, i64 %3, ptr %4, ptr %5, i1 %6, <8 x i1> %7, ptr %8) #0 {
  store <8 x i64> %1, ptr %2, align 16
  store i64 %3, ptr %4, align 8
  store <8 x i1> %7, ptr %5, align 1
  store i1 %6, ptr %8, align 1
  %10 = trunc <8 x i64> %0 to <8 x i32>
  %11 = sext <8 x i32> %10 to <8 x i64>
  ret <8 x i64> %11
}

attributes #0 = { nounwind }
