;; The most that a thread can move and compute, with the instructions that the solvers have.
(module
  (import "host" "memory" (memory 1 65536 shared))

  ;; A whole number of cache lines.
  (func (export "copy") (param $from i32) (param $to i32) (param $bytes i32)
    (loop $lines
      (v128.store offset=0 (local.get $to) (v128.load offset=0 (local.get $from)))
      (v128.store offset=16 (local.get $to) (v128.load offset=16 (local.get $from)))
      (v128.store offset=32 (local.get $to) (v128.load offset=32 (local.get $from)))
      (v128.store offset=48 (local.get $to) (v128.load offset=48 (local.get $from)))
      (local.set $from (i32.add (local.get $from) (i32.const 64)))
      (local.set $to (i32.add (local.get $to) (i32.const 64)))
      (br_if $lines (local.tee $bytes (i32.sub (local.get $bytes) (i32.const 64))))))

  ;; Chains of x·x + c, which stay between -2 and 2 and never settle.
  (func (export "multiplyAdd") (param $from i32) (param $to i32) (param $turns i32)
    (local $c v128) {{locals}}
    (local.set $c (f32x4.sub (f32x4.splat (f32.const -1.2)) (v128.load (local.get $from))))
    {{loads}}
    (loop $turn
      {{steps}}
      (br_if $turn (local.tee $turns (i32.sub (local.get $turns) (i32.const 1)))))
    {{stores}}))
