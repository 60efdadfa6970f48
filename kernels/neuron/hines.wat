;; Solves a tree's equations (see membrane.eq) by Hines's elimination. It is printed twice: for one system, and for a
;; vector of systems, which gives each the same bits. A node's diagonal, rhs, base and delta lie 16 bytes apart.
;; `order` lists pairs of offsets from `nodes`: a node, and the neighbour that it is eliminated into. `axial` lists the
;; conductances between them. The diagonal leaves those out, so that nothing is subtracted from it and no digits are lost.
(func (export "{{name}}") (param $nodes i32) (param $order i32) (param $end i32) (param $axial i32) (param $root i32)
  (local $at i32) (local $node i32) (local $into i32)
  (local $coupling {{type}}) (local $own {{type}}) (local $source {{type}}) (local $above {{type}})
  (local $inverse {{type}}) (local $share {{type}})
  (local.set $at (local.get $order))
  (block $eliminated
    (loop $eliminate
      (br_if $eliminated (i32.eq (local.get $at) (local.get $end)))
      (local.set $node (i32.add (local.get $nodes) (i32.load (local.get $at))))
      (local.set $into (i32.add (local.get $nodes) (i32.load offset=4 (local.get $at))))
      (local.set $coupling ({{type}}.load (local.get $axial)))
      (local.set $own ({{type}}.load (local.get $node)))
      (local.set $source ({{type}}.load offset=16 (local.get $node)))
      (local.set $above ({{float}}.sub ({{type}}.load offset=32 (local.get $node)) ({{type}}.load offset=32 (local.get $into))))
      (local.set $inverse ({{float}}.div {{one}} ({{float}}.add (local.get $own) (local.get $coupling))))
      (local.set $share ({{float}}.mul (local.get $coupling) (local.get $inverse)))
      ({{type}}.store (local.get $into)
        ({{float}}.add ({{type}}.load (local.get $into))
          ({{float}}.mul ({{float}}.mul (local.get $coupling) (local.get $own)) (local.get $inverse))))
      ({{type}}.store offset=16 (local.get $into)
        ({{float}}.add ({{type}}.load offset=16 (local.get $into))
          ({{float}}.mul (local.get $share)
            ({{float}}.add (local.get $source) ({{float}}.mul (local.get $own) (local.get $above))))))
      ;; The negligible term keeps a delta that fades along a cable out of the subnormal numbers, which are slow.
      ({{type}}.store offset=48 (local.get $node)
        ({{float}}.add {{negligible}}
          ({{float}}.mul (local.get $inverse)
            ({{float}}.sub (local.get $source) ({{float}}.mul (local.get $coupling) (local.get $above))))))
      ({{type}}.store (local.get $node) (local.get $share))
      (local.set $axial (i32.add (local.get $axial) (i32.const {{bytes}})))
      (local.set $at (i32.add (local.get $at) (i32.const 8)))
      (br $eliminate)))

  (local.set $node (i32.add (local.get $nodes) (local.get $root)))
  ({{type}}.store offset=48 (local.get $node)
    ({{float}}.div ({{type}}.load offset=16 (local.get $node)) ({{type}}.load (local.get $node))))

  (loop $substitute
    (if (i32.eq (local.get $at) (local.get $order)) (then (return)))
    (local.set $at (i32.sub (local.get $at) (i32.const 8)))
    (local.set $node (i32.add (local.get $nodes) (i32.load (local.get $at))))
    (local.set $into (i32.add (local.get $nodes) (i32.load offset=4 (local.get $at))))
    ({{type}}.store offset=48 (local.get $node)
      ({{float}}.add ({{type}}.load offset=48 (local.get $node))
        ({{float}}.mul ({{type}}.load (local.get $node)) ({{type}}.load offset=48 (local.get $into)))))
    (br $substitute)))
