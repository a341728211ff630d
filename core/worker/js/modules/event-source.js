// EventSource, which runs on fetch().

export { EventSource } from "eventsource";
