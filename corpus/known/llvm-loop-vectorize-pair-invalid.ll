; lockstep 1
; language: llvm
; A call with two results is made lane by lane, and the results are packed at the wrong type.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: compiler-crash
; blame: loop-vectorize
; run: @f0(0, @g1, 0), @g1+8 = 1, @g1+16 = -51, @g1+24 = 1, @g1+32 = 5, @g1+40 = 1, @g1+48 = 1, @g1+56 = 9, @g1+64 = 1, @g1+72 = 1, @g1+80 = 109, @g1+88 = 9, @g1+96 = 1, @g1+104 = 1, @g1+112 = 93, @g1+120 = 9, @g1+128 = 5, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g1 = dso_local global [146 x i8] zeroinitializer, align 16
@llvm.compiler.used = appending global [2 x ptr] [ptr @variant4, ptr @variant5], section "llvm.metadata"

; Function Attrs: nounwind
define dso_local void @f0(i8 %0, ptr %1, i8 %2) #0 {
  br label %4

4:                                                ; preds = %13, %3
  %5 = phi i32 [ 128, %3 ], [ %14, %13 ]
  %6 = and i32 %5, 7
  %7 = icmp sle i32 %6, 0
  br i1 %7, label %8, label %13

8:                                                ; preds = %4
  %9 = getelementptr i8, ptr %1, i32 %5
  %10 = call { i8, i8 } @unknown3(i8 0, i8 %0, i32 %5)
  %11 = extractvalue { i8, i8 } %10, 0
  %12 = sub i8 %11, %2
  store i8 %12, ptr %9, align 1
  br label %13

13:                                               ; preds = %8, %4
  %14 = add i32 %5, -1
  %15 = icmp ne i32 %14, 0
  br i1 %15, label %4, label %16

16:                                               ; preds = %13
  ret void
}

; Function Attrs: memory(none)
declare { i8, i8 } @unknown3(i8, i8, i32) #1

declare { <4 x i8>, <4 x i8> } @variant4(i8, <4 x i8>, i32)

declare { <4 x i8>, <4 x i8> } @variant5(i8, <4 x i8>, <4 x i32>)

attributes #0 = { nounwind }
attributes #1 = { memory(none) "vector-function-abi-variant"="_ZGV_LLVM_N4uvl_unknown3(variant4),_ZGV_LLVM_N4uvv_unknown3(variant5)" }
