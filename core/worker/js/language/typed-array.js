import "core-js/modules/es.typed-array.find-last.js";
import "core-js/modules/es.typed-array.find-last-index.js";
import "core-js/modules/es.typed-array.to-reversed.js";
import "core-js/modules/es.typed-array.to-sorted.js";
import "core-js/modules/es.typed-array.with.js";
import "core-js/modules/es.data-view.get-float16.js";
import "core-js/modules/es.data-view.set-float16.js";
import "core-js/modules/es.math.f16round.js";
