export { DurationFormat } from "@formatjs/intl-durationformat";
