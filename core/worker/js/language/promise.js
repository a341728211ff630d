import "core-js/modules/es.promise.try.js";
import "core-js/modules/es.promise.with-resolvers.js";
