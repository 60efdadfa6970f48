;; One step of a box of cells that all lie in the same PMLs, or one update of their maps. The bounds are cells of the
;; block, and the four addresses are those of one member's buffers. `factor` is the step's fraction, or a map's weight.
(func (export "{{name}}")
  (param $i i32) (param $iEnd i32) (param $jFirst i32) (param $jEnd i32) (param $kFirst i32) (param $kEnd i32)
  (param $pressure i32) (param $next i32) (param $state i32) (param $medium i32)
  (param $factor {{scalar}})
  (local $j i32) (local $k i32) (local $rowBytes i32)
  {{locals}}
  {{shared}}
  (local.set $rowBytes (i32.mul (i32.sub (local.get $kEnd) (local.get $kFirst)) (i32.const {{word}})))
  (loop $planes
    (local.set $j (local.get $jFirst))
    (loop $rows
      {{pointers}}
      (local.set $k (i32.const 0))
      {{firstLinks}}
      (loop $vectors
        {{step}}
        (br_if $vectors (i32.lt_u (local.tee $k (i32.add (local.get $k) (i32.const 16))) (local.get $rowBytes))))
      (br_if $rows (i32.lt_u (local.tee $j (i32.add (local.get $j) (i32.const 1))) (local.get $jEnd))))
    (br_if $planes (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const {{planes}}))) (local.get $iEnd)))))
